apiVersion: v1
kind: ServiceAccount
metadata:
  name: world
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: world
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [world], verbs: [get, patch]}
  # RBAC cannot limit `create` by name. The Lease is not among the manifests, so that no tool that
  # applies them can reset the record.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [""], resources: [services], resourceNames: [leader], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: world
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: world}
subjects:
  - {kind: ServiceAccount, name: world}
