# How many pods send mail.
replicas: 1
image:
  repository: registry.example.com/shop/mailer
  tag: 2.0.5
