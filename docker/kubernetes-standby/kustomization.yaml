# kubectl apply --kustomize docker/kubernetes-standby
# One world, whose pods are a leader and its standbys. The image is named in ../kubernetes.
# The secrets orrery-tls, orrery-tokens and orrery-cluster are yours to make: see docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: orrery-standby
resources: [../kubernetes, disruption-budget.yaml, leader-service.yaml, rbac.yaml]
patches:
  - path: service-patch.yaml
  - path: statefulset-patch.yaml

# The leader and one standby. Each needs a node of its own.
replicas:
  - name: world
    count: 2
configMapGenerator:
  - name: worlds
    behavior: replace
    files: [world.toml]
    options: {disableNameSuffixHash: true}
