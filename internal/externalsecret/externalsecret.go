// Package externalsecret turns the drivers' Secrets into ExternalSecrets, whose templates build them from one entry of
// a secret manager. It is pure.
//
// The charts stay the only authors of the configs. They are rendered with a marker for each user and password, and each
// marker then becomes an action of the template.
package externalsecret

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

// Kind is that of the objects which this package makes.
const Kind = "ExternalSecret"

type externalSecret struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec spec `json:"spec"`
}

type spec struct {
	SecretStoreRef storeRef `json:"secretStoreRef"`
	Data           []datum  `json:"data"`
	Target         target   `json:"target"`
}

type storeRef struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

type datum struct {
	SecretKey string    `json:"secretKey"`
	RemoteRef remoteRef `json:"remoteRef"`
}

type remoteRef struct {
	Key      string `json:"key"`
	Property string `json:"property"`
}

type target struct {
	Name     string         `json:"name"`
	Template secretTemplate `json:"template"`
}

type secretTemplate struct {
	EngineVersion string            `json:"engineVersion"`
	Type          corev1.SecretType `json:"type,omitempty"`
	Metadata      templateMetadata  `json:"metadata"`
	Data          map[string]string `json:"data"`
}

type templateMetadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Replace returns the ExternalSecret that builds a Secret from Render.
func (e *Entry) Replace(document bootstrap.Document) (bootstrap.Document, error) {
	secret, err := asSecret(document.Object)
	if err != nil {
		return bootstrap.Document{}, err
	}

	data, fields, err := e.templatesOf(secret, document.Wrapped)
	if err != nil {
		return bootstrap.Document{}, err
	}

	metadata := templateMetadata{Labels: literals(secret.Labels), Annotations: literals(secret.Annotations)}
	made := &externalSecret{
		TypeMeta: metav1.TypeMeta{APIVersion: "external-secrets.io/v1", Kind: Kind},
		ObjectMeta: metav1.ObjectMeta{
			Name:      secret.Name,
			Namespace: secret.Namespace,
			Labels:    secret.Labels,
			// It owns the Secret, which would be deleted with it.
			Annotations: driver.NeverPrune(),
		},
		Spec: spec{
			SecretStoreRef: storeRef{Kind: e.StoreKind, Name: e.Store},
			Target: target{Name: secret.Name, Template: secretTemplate{
				EngineVersion: "v2",
				Type:          secret.Type,
				Metadata:      metadata,
				Data:          data,
			}},
		},
	}

	for _, f := range fields {
		remote := remoteRef{Key: e.Key, Property: f.property}
		made.Spec.Data = append(made.Spec.Data, datum{SecretKey: f.name, RemoteRef: remote})
	}

	object, err := bootstrap.ObjectOf(made)

	return bootstrap.Document{Object: object}, err
}

func asSecret(object render.Object) (*corev1.Secret, error) {
	var secret corev1.Secret

	return &secret, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &secret)
}
