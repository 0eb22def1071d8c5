# kubectl apply --kustomize docker/agones
# Agones must be installed, and the secrets are yours to make: see docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: orrery-matches
resources: [namespace.yaml, service.yaml, fleet.yaml, autoscaler.yaml]

images:
  - name: orrery
    newName: registry.example.com/orrery
    newTag: "1"

configMapGenerator:
  - name: match
    files: [match.toml]
    # Kustomize does not know where a Fleet names its ConfigMap. A new server reads the new file.
    options: {disableNameSuffixHash: true}
