# kubectl apply --kustomize docker/kubernetes-players
# All of docker/kubernetes, and a third world that players reach from the internet.
# The secrets orrery-players-tls and orrery-players-keys are yours to make: see docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: orrery
resources: [../kubernetes, network-policy.yaml, service.yaml]
patches:
  - path: statefulset-patch.yaml

replicas:
  - name: world
    count: 3
configMapGenerator:
  - name: worlds
    behavior: merge
    files: [world-2.toml]
    options: {disableNameSuffixHash: true}
