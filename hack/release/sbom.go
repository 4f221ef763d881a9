package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// buildSBOM has Syft list the modules that are linked into a program, as SPDX.
func (r *release) buildSBOM(ctx context.Context, p platform) error {
	scan := command(ctx, "syft", "scan", "file:"+r.programFile(p), "--output", "spdx-json",
		"--source-name", programName, "--source-version", r.version)
	scan.Dir = r.dist
	scan.Env = append(scan.Env, "SYFT_CHECK_FOR_APP_UPDATE=false")

	scanned, err := output(scan)
	if err != nil {
		return err
	}

	document, err := pinSBOM([]byte(scanned), r.commit.time)
	if err != nil {
		return fmt.Errorf("cannot read the SBOM of %s: %w", r.programFile(p), err)
	}

	return r.write(r.sbomFile(p), document)
}

// pinSBOM replaces the two fields that differ in every scan: the time, and the document's random ID.
func pinSBOM(scanned []byte, created time.Time) ([]byte, error) {
	var document map[string]any

	err := json.Unmarshal(scanned, &document)
	if err != nil {
		return nil, err
	}

	creation, ok := document["creationInfo"].(map[string]any)
	if !ok {
		return nil, errors.New("it has no creationInfo")
	}

	creation["created"] = created.Format(time.RFC3339)
	delete(document, "documentNamespace")

	content, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}

	// SPDX wants a URI that no other document has. It need not lead anywhere.
	document["documentNamespace"] = fmt.Sprintf("https://spdx.org/spdxdocs/%s-%x", programName, sha256.Sum256(content))

	return json.MarshalIndent(document, "", "  ")
}
