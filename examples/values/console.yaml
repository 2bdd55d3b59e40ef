# The console at https://spark-console.example.com, behind a login proxy in its own pod.
sparkJobNamespaces: [etl, ml]
userRoles:
  create: true
console:
  enabled: true
  ingress:
    enabled: true
    host: spark-console.example.com
    className: nginx
    tls: [{hosts: [spark-console.example.com], secretName: spark-console-tls}]
  # Without the rest, people sign in by pasting a token.
  service:
    targetPort: 4180
  extraContainers:
    - name: login
      image: registry.example.com/oauth2-proxy:v7.13.0
      args:
        - --http-address=0.0.0.0:4180
        - --upstream=http://127.0.0.1:8080
        - --provider=oidc
        # The issuer and the client that the API server trusts.
        - --oidc-issuer-url=https://login.example.com
        - --client-id=kubernetes
        - --redirect-url=https://spark-console.example.com/oauth2/callback
        - --email-domain=example.com
        - --scope=openid email profile groups offline_access
        - --cookie-refresh=5m
        - --pass-authorization-header
      # With the keys OAUTH2_PROXY_CLIENT_SECRET and OAUTH2_PROXY_COOKIE_SECRET.
      envFrom: [{secretRef: {name: spark-console-login}}]
      resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {cpu: 500m, memory: 128Mi}}
      securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
