package bootstrap

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/vsphere-install/vsphere-install/internal/verbatim"
	"github.com/vsphere-install/vsphere-install/render"
)

const secretKind = "Secret"

// Document is one YAML document of the output of "render".
type Document struct {
	render.Object
	// Patch names a document that is to be merged into the user's own, and cannot be applied. It is empty for others.
	Patch string
	// IsSecret is true if it holds a password.
	IsSecret bool
	// Wrapped are the objects that it holds as text.
	Wrapped render.Objects
}

// String names the document, as in "Secret kube-system/vsphere-cloud-secret".
func (d Document) String() string {
	if d.Patch != "" {
		return "the " + d.Patch + " patch"
	}

	return d.Object.String()
}

// Name returns that of the patch or of the object.
func (d Document) Name() string { return cmp.Or(d.Patch, d.GetName()) }

func plainDocuments(objects render.Objects) []Document {
	var documents []Document
	for _, object := range objects {
		documents = append(documents, Document{Object: object, IsSecret: object.GetKind() == secretKind})
	}

	return documents
}

// wrapping returns a document whose content is the JSON of a struct, and which holds the objects.
func wrapping(objects render.Objects, content any) (Document, error) {
	object, err := ObjectOf(content)
	secrets, _ := objects.Split(secretKind)

	return Document{Object: object, IsSecret: len(secrets) > 0, Wrapped: objects}, err
}

// ObjectOf returns the JSON of a pointer to a struct as an object.
func ObjectOf(content any) (render.Object, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(content)

	return render.Object{Unstructured: &unstructured.Unstructured{Object: fields}}, err
}

// wrapInSecret returns a Secret of the management cluster that has the objects under one key.
func wrapInSecret(objects render.Objects, meta metav1.ObjectMeta, kind corev1.SecretType) (Document, error) {
	manifest, err := verbatim.YAML(objects)
	if err != nil {
		return Document{}, err
	}

	return wrapping(objects, &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: secretKind},
		ObjectMeta: meta,
		Type:       kind,
		Data:       map[string][]byte{secretsKey: []byte(manifest)},
	})
}

// secretsKey is the key of wrapInSecret.
const secretsKey = "secrets.yaml"

// decode fills a struct from a document. What does not fit the struct leaves it empty.
func decode[T any](document render.Object) T {
	var content T

	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(document.Object, &content)

	return content
}
