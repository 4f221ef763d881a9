package lab

import (
	"fmt"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/render"
)

// externalSecret has the fields that ResolveExternalSecret reads.
type externalSecret struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Data []struct {
			SecretKey string `json:"secretKey"`
			RemoteRef struct {
				Property string `json:"property"`
			} `json:"remoteRef"`
		} `json:"data"`
		Target struct {
			Name     string `json:"name"`
			Template struct {
				Type     corev1.SecretType `json:"type"`
				Metadata metav1.ObjectMeta `json:"metadata"`
				Data     map[string]string `json:"data"`
			} `json:"template"`
		} `json:"target"`
	} `json:"spec"`
}

// ResolveExternalSecret returns the Secret that External Secrets makes from the properties of an entry. Like that
// operator, it runs Go's templates with Sprig on each value, label and annotation, and fails on a missing key.
func ResolveExternalSecret(object render.Object, entry map[string]string) (render.Object, error) {
	var source externalSecret
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &source); err != nil {
		return render.Object{}, err
	}

	values := map[string]string{}

	for _, datum := range source.Spec.Data {
		value, found := entry[datum.RemoteRef.Property]
		if !found {
			return render.Object{}, fmt.Errorf("the entry has no property %s", datum.RemoteRef.Property)
		}

		values[datum.SecretKey] = value
	}

	target := source.Spec.Target
	metadata, data := target.Template.Metadata, target.Template.Data

	for _, templates := range []map[string]string{metadata.Labels, metadata.Annotations, data} {
		if err := executeInPlace(templates, values); err != nil {
			return render.Object{}, err
		}
	}

	secret := &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metadata,
		Type:       target.Template.Type,
		Data:       map[string][]byte{},
	}
	secret.Name, secret.Namespace = target.Name, source.Namespace

	for key, value := range data {
		secret.Data[key] = []byte(value)
	}

	return bootstrap.ObjectOf(secret)
}

func executeInPlace(templates, values map[string]string) error {
	for key, text := range templates {
		parsed, err := template.New(key).Option("missingkey=error").Funcs(sprig.TxtFuncMap()).Parse(text)
		if err != nil {
			return err
		}

		var result strings.Builder
		if err := parsed.Execute(&result, values); err != nil {
			return err
		}

		templates[key] = result.String()
	}

	return nil
}
