objects: 500
# Appears in one ConfigMap.
note: first
