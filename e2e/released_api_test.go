package e2e

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const ownModule = "github.com/vsphere-install/vsphere-install"

// addPublicPackages adds the exported names of every package that another module can import.
func (s surveyor) addPublicPackages() {
	e := s.e
	goList := func(args ...string) string {
		return e.exec(exec.CommandContext(e.Context(), "go", append([]string{"list"}, args...)...)).exits(0).stdout
	}

	// The compiler's export data is in the build cache already, and reading it is much quicker than checking source.
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(strings.TrimSpace(goList("-export", "-f", "{{.Export}}", path)))
	})

	const libraries = `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`
	for path := range strings.FieldsSeq(goList("-f", libraries, ownModule+"/...")) {
		if slices.Contains(strings.Split(path, "/"), "internal") {
			continue
		}

		scope := get(packages.Import(path))(e).Scope()
		for _, name := range scope.Names() {
			if token.IsExported(name) {
				s.addGoName(scope.Lookup(name))
			}
		}
	}
}

func (s surface) addGoName(object types.Object) {
	name := shortPackagePath(object.Pkg()) + "." + object.Name()

	switch object := object.(type) {
	case *types.Const:
		s.add("go", name, "const", goTypeText(object.Type()))
	case *types.Var:
		s.add("go", name, "var", goTypeText(object.Type()))
	case *types.Func:
		s.add("go", name, goTypeText(object.Type()))
	case *types.TypeName:
		s.addGoType(name, object.Type())
		s.addGoMethods(name, "method", object.Type())
		s.addGoMethods(name, "pointer method", types.NewPointer(object.Type()))
	}
}

// addGoType gives each field of a struct a line of its own, so that the struct may gain more.
func (s surface) addGoType(name string, named types.Type) {
	structure, isStruct := named.Underlying().(*types.Struct)
	if !isStruct {
		s.add("go", name, "type", goTypeText(named.Underlying()))

		return
	}

	s.add("go", name, "type struct")

	for field := range structure.Fields() {
		switch {
		case !field.Exported():
		case field.Embedded():
			s.add("go", name+"."+field.Name(), "embedded", goTypeText(field.Type()))
		default:
			s.add("go", name+"."+field.Name(), "field", goTypeText(field.Type()))
		}
	}
}

// addGoMethods leaves out the methods that are promoted from other modules' types.
func (s surface) addGoMethods(name, kind string, receiver types.Type) {
	for selection := range types.NewMethodSet(receiver).Methods() {
		method := selection.Obj()
		if method.Exported() && method.Pkg() != nil && strings.HasPrefix(method.Pkg().Path(), ownModule) {
			s.add("go", name+"."+method.Name(), kind, goTypeText(method.Type()))
		}
	}
}

// goTypeText prints a type. A signature loses the names of its parameters and results, which callers cannot rely on.
func goTypeText(t types.Type) string {
	if signature, isFunc := t.(*types.Signature); isFunc {
		params, results := withoutNames(signature.Params()), withoutNames(signature.Results())
		t = types.NewSignatureType(nil, nil, nil, params, results, signature.Variadic())
	}

	return types.TypeString(t, shortPackagePath)
}

func withoutNames(tuple *types.Tuple) *types.Tuple {
	var unnamed []*types.Var
	for variable := range tuple.Variables() {
		unnamed = append(unnamed, types.NewParam(token.NoPos, nil, "", variable.Type()))
	}

	return types.NewTuple(unnamed...)
}

func shortPackagePath(p *types.Package) string {
	return strings.TrimPrefix(p.Path(), ownModule+"/")
}
