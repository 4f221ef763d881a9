package plan

import (
	"fmt"
	"testing"
)

func TestAPatchMayNotChangeAVersion(t *testing.T) {
	const keys = `clusterID: a, csi: {enabled: false},
vcenters: [{server: 127.0.0.1, datacenters: [dc], username: k8s@vsphere.local, password: example}],
patches: [{
  target: {kind: DaemonSet},
  patch: '[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "%s"}]'
}]`

	for image, tc := range map[string]guardCase{
		"mirror.example.com/cpi:v1.34.0": {},
		"mirror.example.com/cpi:stable":  {},
		"mirror.example.com/cpi:v1.33.1": {
			key:   "patches",
			cause: "one changes the CPI's version from 1.34.0 to 1.33.1",
			fix:   "set cpi.version instead",
		},
	} {
		t.Run(image, func(t *testing.T) {
			_, err := choiceOf(t, fmt.Sprintf(keys, image), "").Preview()
			tc.check(t, err)
		})
	}
}
