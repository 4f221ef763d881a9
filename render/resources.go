package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// Kustomize holds an object as a tree of YAML nodes, which it calls a resource. Its own conversions write and parse
// YAML text, and take several times as long as those here.

func resourceFactory() *resource.Factory { return provider.NewDepProvider().GetResourceFactory() }

func resourcesOf(objects Objects) (resmap.ResMap, error) {
	resources := resmap.New()

	for _, object := range objects {
		if err := resources.Append(resourceOf(object)); err != nil {
			return nil, err
		}
	}

	return resources, nil
}

func resourceOf(object Object) *resource.Resource {
	return &resource.Resource{RNode: *kyaml.NewRNode(nodeOf(object.Object))}
}

// nodeOf converts one of the values that an unstructured object may hold.
func nodeOf(value any) *kyaml.Node {
	switch value := value.(type) {
	case map[string]any:
		node := &kyaml.Node{Kind: kyaml.MappingNode, Tag: kyaml.NodeTagMap}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, nodeOf(key), nodeOf(value[key]))
		}

		return node
	case []any:
		node := &kyaml.Node{Kind: kyaml.SequenceNode, Tag: kyaml.NodeTagSeq}
		for _, item := range value {
			node.Content = append(node.Content, nodeOf(item))
		}

		return node
	case string:
		// Without the quotes, each merge would parse each text to learn whether it needs some.
		node := scalarNode(kyaml.NodeTagString, value)
		node.Style = kyaml.DoubleQuotedStyle

		return node
	case bool:
		return scalarNode(kyaml.NodeTagBool, fmt.Sprint(value))
	case int64:
		return scalarNode(kyaml.NodeTagInt, fmt.Sprint(value))
	case float64:
		return scalarNode(kyaml.NodeTagFloat, fmt.Sprint(value))
	default:
		return scalarNode(kyaml.NodeTagNull, "null")
	}
}

func scalarNode(tag, text string) *kyaml.Node {
	return &kyaml.Node{Kind: kyaml.ScalarNode, Tag: tag, Value: text}
}

func objectsOf(resources resmap.ResMap) (Objects, error) {
	var objects Objects

	for _, r := range resources.Resources() {
		text, err := jsonOf(r)
		if err != nil {
			return nil, fmt.Errorf("reading the patched %s: %w", r.CurId(), err)
		}

		object := newObject()
		if err := utiljson.Unmarshal(text, &object.Object); err != nil {
			return nil, fmt.Errorf("reading the patched %s: %w", r.CurId(), err)
		}

		objects = append(objects, object)
	}

	return objects, nil
}

func jsonOf(r *resource.Resource) ([]byte, error) {
	fields, err := r.Map()
	if err != nil {
		return nil, err
	}

	return json.Marshal(fields)
}
