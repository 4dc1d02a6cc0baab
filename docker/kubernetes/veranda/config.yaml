apiVersion: v1
kind: ConfigMap
metadata:
  name: veranda
  namespace: veranda # kpt-set: ${namespace}
data:
  config.yaml: |
    # Entra ID names a group by its id. Google sends none: use `users: ["*@example.com"]` there.
    roles:
      - role: admin
        groups: [veranda-admins]
      - role: approver
        groups: [platform-engineers]
    separateApprover: true
    # Metrics need no sign-in, so they stay off the Service's port.
    metricsPort: 9090
    credentials:
      - name: git
        url: https://git.example.com/platform
        tokenFile: /etc/veranda-git/token
    control:
      credential: git
    # Two renders of 512 MB and the server itself fit the container's 2 GiB.
    limits:
      concurrentRenders: 2
    functions:
      memoryLimitMegabytes: 512
