package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
)

const auditServiceAccounts = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: Metadata, userGroups: ["system:serviceaccounts"]}
`

// Audit is what the ServiceAccounts have asked of the API server.
type Audit struct {
	Requests int
	// Denials describes each kind of request that was forbidden.
	Denials []string
}

// Audit reads the audit log, which a cluster has with Options.RealDrivers.
func (c *Cluster) Audit() (Audit, error) {
	log, err := os.Open(c.path("audit.log"))
	if err != nil {
		return Audit{}, err
	}
	defer log.Close()

	var audit Audit

	decoder := json.NewDecoder(log)
	for {
		var event struct {
			ResponseStatus   struct{ Code int }
			User             struct{ Username string }
			Verb, RequestURI string
		}

		err := decoder.Decode(&event)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) { // The server may be writing the last line.
			return audit, nil
		}

		if err != nil {
			return Audit{}, fmt.Errorf("reading the audit log: %w", err)
		}

		audit.Requests++

		denial := fmt.Sprintf("%s may not %s %s", event.User.Username, event.Verb, event.RequestURI)
		if event.ResponseStatus.Code == http.StatusForbidden && !slices.Contains(audit.Denials, denial) {
			audit.Denials = append(audit.Denials, denial)
		}
	}
}
