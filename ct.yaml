chart-dirs: [charts]
lint-conf: .ct/lintconf.yaml
chart-yaml-schema: .ct/chart_schema.yaml
validate-maintainers: false
check-version-increment: false
