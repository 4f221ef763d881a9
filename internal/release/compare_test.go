package release

import (
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// The API server's own refusals are in the e2e tests. A webhook can imitate any of them.
func TestOnlyTheServerNamesAnImmutableField(t *testing.T) {
	invalid := func(cause *field.Error) *apierrors.StatusError {
		return apierrors.NewInvalid(schema.GroupKind{Kind: "DaemonSet"}, "d", field.ErrorList{cause})
	}
	immutable := field.Invalid(field.NewPath("spec", "selector"), "", "field is immutable")

	byWebhook := invalid(immutable)
	byWebhook.ErrStatus.Message = `admission webhook "v.example.com" denied the request: ` + byWebhook.ErrStatus.Message

	withoutField := invalid(immutable)
	withoutField.ErrStatus.Details.Causes = []metav1.StatusCause{{Message: "field is immutable"}}

	for name, c := range map[string]struct {
		err  error
		want bool
	}{
		"a selector":      {invalid(immutable), true},
		"another mistake": {invalid(field.Required(field.NewPath("spec", "template"), "")), false},
		"a webhook":       {byWebhook, false},
		"no field":        {withoutField, false},
		"no error":        {nil, false},
	} {
		requireEqual(t, name, isImmutableFieldError(c.err), c.want)
	}
}
