spec:
  group: sparkoperator.k8s.io
  scope: Namespaced
  names:
    kind: SparkHistoryServer
    listKind: SparkHistoryServerList
    plural: sparkhistoryservers
    singular: sparkhistoryserver
    shortNames:
    - sparkhistory
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: State
      jsonPath: .status.state
      type: string
    - name: URL
      jsonPath: .status.url
      type: string
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    - name: Version
      jsonPath: .spec.sparkVersion
      type: string
      priority: 1
    - name: Reason
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
      type: string
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: A SparkHistoryServer, run by sparkwright.
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            properties:
              sparkVersion:
                description: Spark's version. Gives the image apache/spark:<version>.
                type: string
              image:
                description: The image, unless the template names one.
                type: string
              claimName:
                description: A claim of your own that holds the event logs. Drivers mount it too. It is never deleted.
                type: string
              setFsGroup:
                description: 'With a claim: give the pod fsGroup 185 unless its template has one. Default: true. On OpenShift, use false.'
                type: boolean
              logDirectory:
                description: 'Instead of a claim: a directory in a remote store, such as s3a://bucket/events.'
                type: string
              retentionDays:
                description: 'Delete event logs that are older than this. Default: keep them all.'
                type: integer
                minimum: 1
                maximum: 36500
              sparkConf:
                description: Properties of the server. Its jobs get those that say how to reach `logDirectory`.
                type: object
                additionalProperties:
                  type: string
              sparkConfSecretRefs:
                description: Properties whose values come from Secrets, by property name.
                type: object
                additionalProperties:
                  type: object
                  required:
                  - name
                  - key
                  properties:
                    name:
                      description: A Secret in the same namespace.
                      type: string
                      minLength: 1
                    key:
                      description: A key of that Secret.
                      type: string
                      minLength: 1
              template:
                description: Pod template. Spark runs in the container history-server, else in the first.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              ingress:
                description: An Ingress for the server. It shows every job's settings.
                type: object
                required:
                - host
                properties:
                  host:
                    description: Host name at which the UI is served. The UI itself asks for no login.
                    type: string
                  ingressClassName:
                    description: 'Default: the cluster''s default class.'
                    type: string
                  annotations:
                    description: Annotations of the Ingress.
                    type: object
                    additionalProperties:
                      type: string
                  tlsSecretName:
                    description: A TLS Secret for the host. Without it the UI is plain HTTP.
                    type: string
            description: What should run.
          status:
            type: object
            properties:
              observedGeneration:
                description: The generation last acted on; -1 before the first.
                type: integer
              conditions:
                description: Ready, Reconciling, Stalled and Waiting.
                type: array
                items:
                  type: object
                  required:
                  - type
                  - status
                  properties:
                    type:
                      description: What the condition is about.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    reason:
                      description: The cause, as one CamelCase word.
                      type: string
                    message:
                      description: The cause, in words.
                      type: string
                    lastTransitionTime:
                      description: When `status` last changed.
                      type: string
                      format: date-time
                      nullable: true
                    observedGeneration:
                      description: The generation that the condition is about.
                      type: integer
              children:
                description: The objects kept as declared, by Kind/name, with the hashes that reveal an edit.
                type: object
                additionalProperties:
                  type: object
                  properties:
                    declared:
                      description: Hash of what was last written.
                      type: string
                    stored:
                      description: Hash of what the API server made of it. Any other is an edit.
                      type: string
              state:
                description: Provisioning, Ready, NotReady or Failed.
                type: string
              url:
                description: 'The server''s URL: the Ingress''s, else the Service''s.'
                type: string
              store:
                description: 'Where jobs log: the place of the last spec that was applied, so a refused edit moves no job.'
                type: object
                properties:
                  claimName:
                    description: The claim, if the logs are on one.
                    type: string
                  logDirectory:
                    description: The directory, as the server and a driver name it.
                    type: string
                  sparkVersion:
                    description: The version that the server's packages fit.
                    type: string
                  sparkConf:
                    description: The properties that jobs get.
                    type: object
                    additionalProperties:
                      type: string
                  sparkConfSecretRefs:
                    description: Those that are in Secrets.
                    type: object
                    additionalProperties:
                      type: object
                      required:
                      - name
                      - key
                      properties:
                        name:
                          description: A Secret in the same namespace.
                          type: string
                          minLength: 1
                        key:
                          description: A key of that Secret.
                          type: string
                          minLength: 1
              logDirectory:
                description: The directory on which the server was last ready, so that it is known to exist.
                type: string
            description: What the operator last saw.
            default:
              observedGeneration: -1
