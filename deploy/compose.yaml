# The config, the database and any keys live in ./data. docs/operator/deploy.md has the steps.
name: pbmserver
services:
  judge:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    volumes:
      - ./data:/data
    environment:
      PBM_PASSWORD: ${PBM_PASSWORD:-}
    # With a domain, and smtp = "0.0.0.0:8025" under [receive]:
    # ports: ["25:8025"]
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
