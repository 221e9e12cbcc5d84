image: otel/opentelemetry-collector
# basic, normal or detailed. A change makes a new ConfigMap, and so a rollout.
verbosity: basic
# Deployments in this namespace that are to send their traces here: a list of {deployment, container}.
clients: []
