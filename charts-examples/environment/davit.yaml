# yaml-language-server: $schema=../../schema/davit.schema.json
#
#   davit plan
#   davit deploy
#   davit plan -e production
#   davit uninstall --file davit.yaml
name: shop

defaults:
  namespace: {$env: SHOP_NAMESPACE, default: shop}
  createNamespace: true
  timeout: 2m

environments:
  production:
    namespace: shop-production
    rollbackOnFailure: true
    releases:
      db:
        values:
          - storage: {size: 20Gi}
      web:
        values: [values/web-production.yaml]
      preview:
        installed: false

releases:
  - name: db
    chart: ../postgres
    labels: {tier: data}
    values:
      - database: shop

  - name: web
    chart: ../web
    needs: [db]
    labels: {tier: front}
    values: [values/web.yaml]

  - name: preview
    chart: ../web
    needs: [db]
    labels: {tier: front}
    values:
      - replicas: 1
        message: {$env: PREVIEW_MESSAGE, default: Coming soon}
