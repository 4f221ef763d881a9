apiVersion: enum('v2')
name: str()
description: str()
type: enum('application', 'library')
version: str()
keywords: list(str(), required=False)
annotations: map(str(), required=False)
dependencies: list(include('dependency'), required=False)
---
dependency:
  name: str()
  version: str()
  condition: str(required=False)
