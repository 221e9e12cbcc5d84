apiVersion: v2
name: eta-web
description: Web sites from one list of values, written in Eta beside Go templates
version: 1.0.0
appVersion: "1.27"
