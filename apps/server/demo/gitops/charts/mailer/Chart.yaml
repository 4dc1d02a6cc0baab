apiVersion: v2
name: mailer
version: 0.4.0
