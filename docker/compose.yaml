# Veranda with its demo, for one person: docker compose -f docker/compose.yaml up
# For a team, add compose.team.yaml.
name: veranda
services:
  veranda:
    image: veranda
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # Whoever reaches the port is an admin, so it is published on loopback only.
    command: [serve, --insecure-no-sign-in]
    ports:
      - 127.0.0.1:7070:7070
    environment:
      VERANDA_PUBLIC_URL: http://127.0.0.1:7070
    volumes:
      - data:/data
    tmpfs:
      - /tmp
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 2g
    restart: unless-stopped
    stop_grace_period: 30s
volumes:
  data:
