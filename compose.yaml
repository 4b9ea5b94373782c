# Web, worker, PostgreSQL and Slack's Socket Mode, behind your own TLS proxy. See docs/operations.md.
# `docker compose config` accepts this file; it has not been run under a Docker engine.
name: openclose

x-openclose: &openclose
  build: .
  env_file: .env
  environment:
    OPENCLOSE_ENV: production
    OPENCLOSE_PROXY_COUNT: ${OPENCLOSE_PROXY_COUNT:-1}
    DATABASE_URL: postgres://openclose:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@database/openclose
    # Inside a container, localhost is the container: name the mail server's own host.
    EMAIL_URL: ${EMAIL_URL:-}
    DEFAULT_FROM_EMAIL: ${DEFAULT_FROM_EMAIL:-}
    OPENCLOSE_BLOCK_WORKING_DAYS: ${OPENCLOSE_BLOCK_WORKING_DAYS:-3}
  init: true
  restart: unless-stopped
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: openclose
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "openclose"]
      interval: 5s
      retries: 20
    restart: unless-stopped

  migrate:
    <<: *openclose
    command: ["openclose", "migrate"]
    restart: "no"
    depends_on:
      database:
        condition: service_healthy

  web:
    <<: *openclose
    ports:
      - "127.0.0.1:8000:8000"

  worker:
    <<: *openclose
    command: ["openclose", "qcluster"]
    # Long enough for a running job to finish.
    stop_grace_period: 130s

  # Started when .env has COMPOSE_PROFILES=socket.
  socket:
    <<: *openclose
    command: ["openclose", "slack_socket"]
    profiles: [socket]

volumes:
  database:
