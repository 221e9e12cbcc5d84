apiVersion: v2
name: postgres
description: One PostgreSQL server with a lasting volume, a generated password and a migration hook
version: 1.0.0
appVersion: "17"
