# kubectl apply --kustomize docker/kubernetes-worlds
# Two worlds of outpost, with a gate between them. The image is named in ../kubernetes.
# The secrets are yours to make: see docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: outpost
resources: [../kubernetes-players, services.yaml]
patches:
  - path: statefulset-patch.yaml
  # There is no world-2 here.
  - patch: "{apiVersion: v1, kind: Service, metadata: {name: world-2-players}, $patch: delete}"

replicas:
  - name: world
    count: 2
configMapGenerator:
  - name: worlds
    behavior: replace
    files: [world-0.toml=north.toml, world-1.toml=south.toml]
    options: {disableNameSuffixHash: true}
