package setup

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTheClusterIDStartsWithARecognisableName(t *testing.T) {
	for _, c := range []struct{ given, annotation, context, nodes, want string }{
		{given: "shop", context: "management", want: "shop"},
		{annotation: "shop", context: "other", nodes: "a-1", want: "shop"},
		{context: "shop-admin@Shop_EU", nodes: "a-1 a-2", want: "shop-eu"},
		{context: "kubernetes-admin@kubernetes", nodes: "shop-eu-cp-1 shop-eu-w-1.corp shop-eu", want: "shop-eu"},
		{context: "default", nodes: "shop1 shop2", want: "k8s"},
		{context: "default", nodes: "node-1 node-2", want: "k8s"},
		{context: "生产", want: "k8s"},
		{context: strings.Repeat("a", 39) + "-b", want: strings.Repeat("a", 39)},
	} {
		var nodes []corev1.Node

		for name := range strings.FieldsSeq(c.nodes) {
			annotations := map[string]string{clusterNameAnnotation: c.annotation}
			nodes = append(nodes, corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: annotations}})
		}

		if got := recognisableName(c.given, c.context, nodes); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
