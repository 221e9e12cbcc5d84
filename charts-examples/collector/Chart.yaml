apiVersion: v2
name: collector
version: 1.0.0
appVersion: 0.110.0
description: A trace collector with versioned configuration, which injects its address into the Deployments of others
