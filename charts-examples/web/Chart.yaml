apiVersion: v2
name: web
description: A stateless web app behind a Service, with an optional Ingress and autoscaler
version: 1.0.0
appVersion: "1.27"
