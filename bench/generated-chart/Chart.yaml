apiVersion: v2
name: generated
description: Any number of objects, one in ten a Deployment
version: 1.0.0
