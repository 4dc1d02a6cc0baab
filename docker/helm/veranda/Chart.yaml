apiVersion: v2
name: veranda
description: Veranda for a team, with sign-in and two replicas
type: application
version: 0.1.0
appVersion: 0.1.0
