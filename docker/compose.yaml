# KINDRED_API_KEY=... docker compose -f docker/compose.yaml up --detach
name: kindred
services:
  kindred:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      KINDRED_API_KEY: ${KINDRED_API_KEY:?give a key, such as one from openssl rand -hex 24}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/kindred
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
volumes:
  data:
