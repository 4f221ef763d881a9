package config

import "testing"

func TestContextOf(t *testing.T) {
	for name, tc := range map[string]struct {
		files []string
		set   string
		// want is the context, or "error".
		want string
	}{
		"none":                         {files: []string{"clusterID: a"}},
		"the last file counts":         {files: []string{"kubeContext: a", "kubeContext: b", "{}"}, want: "b"},
		"--set beats the files":        {files: []string{"kubeContext: a"}, set: "kubeContext=b", want: "b"},
		"a number stays as written":    {files: []string{"kubeContext: 007"}, want: "007"},
		"a fault in another key":       {files: []string{"kubeContext: a\nvcenters: 3\nclusterId: x"}, want: "a"},
		"no YAML, and no context":      {files: []string{"vcenters: ["}},
		"no YAML, but maybe a context": {files: []string{"kubeContext: a\nvcenters: ["}, want: "error"},
		"a misspelled key":             {files: []string{"kubecontext: a"}, want: "error"},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				files    []File
				settings []Setting
			)

			for _, text := range tc.files {
				files = append(files, File{Name: "vsphere.yaml", Data: []byte(text)})
			}

			if tc.set != "" {
				settings = append(settings, Setting{Flag: "--set", Assignment: tc.set})
			}

			got, err := ContextOf(files, settings)
			if err != nil {
				got = "error"
			}

			if got != tc.want {
				t.Errorf("got %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}
