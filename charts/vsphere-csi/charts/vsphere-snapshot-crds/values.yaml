# Helm installs a subchart whose conditions are all unset. This is the last of them, in the parent's Chart.yaml.
enabled: false
