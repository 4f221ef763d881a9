package kubeapi

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestNodeArg(t *testing.T) {
	for _, c := range []struct{ args, env, flag, want string }{
		{`["agent","--selinux"]`, "", "selinux", "true"},
		{`["agent","--selinux","-d","/data"]`, "", "selinux", "true"},
		{`["agent"]`, `{"RKE2_SELINUX":"true"}`, "selinux", "true"},
		{`["agent","--selinux","false"]`, `{"RKE2_SELINUX":"true"}`, "selinux", "false"},
		{`["agent"]`, `{"RKE2_CIS_PROFILE":"cis"}`, "profile", "cis"},
		{`["agent","--kubelet-arg","--root-dir=/k","--kubelet-arg=v=2"]`, "", "kubelet-arg", "--root-dir=/k,v=2"},
		{`not JSON`, "", "selinux", ""},
	} {
		node := &corev1.Node{}
		node.Annotations = map[string]string{"rke2.io/node-args": c.args, "rke2.io/node-env": c.env}

		if got := NodeArg(node, c.flag); got != c.want {
			t.Errorf("%s of %s and %s is %q, want %q", c.flag, c.args, c.env, got, c.want)
		}
	}
}
