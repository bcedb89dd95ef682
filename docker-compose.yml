# A server and Qdrant, with the profiles cluster, gpu and ollama. docs/deployment.md says what .env holds.
name: recap

x-recap: &recap
  build: {context: ., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [{path: .env, required: false}]
  environment: &environment
    RECAP_QDRANT: http://qdrant:6334
    RECAP_QDRANT_KEY: &password ${SERVICE_PASSWORD:?put a random one of letters and digits in .env}
    RECAP_QDRANT_CLEARTEXT: "true"
    RECAP_DATABASE: ${CLUSTER:+postgres://recap:${SERVICE_PASSWORD}@postgres/recap}
    RECAP_STORAGE: ${CLUSTER:+s3://recap?endpoint=http://s3:8333}
    AWS_ACCESS_KEY_ID: recap
    AWS_SECRET_ACCESS_KEY: *password
  depends_on:
    qdrant: {condition: service_healthy}
    postgres: {condition: service_healthy, required: false}
    s3: {condition: service_healthy, required: false}

x-worker: &worker
  <<: *recap
  command: [worker]
  volumes: ["models:/models"]
  healthcheck: {disable: true} # the image's asks a port, and a worker has none

x-health: &health {interval: 5s, timeout: 5s, retries: 6, start_period: 2m}

services:
  server:
    <<: *recap
    environment:
      <<: *environment
      RECAP_LLM_URL: ${RECAP_LLM_URL:-${OLLAMA_MODEL:+http://ollama:11434/v1}}
      RECAP_LLM_MODEL: ${RECAP_LLM_MODEL:-${OLLAMA_MODEL:-}}
    ports: ["${PUBLISH:-127.0.0.1:8080}:8080"]
    volumes: ["data:/data", "models:/models"]

  qdrant:
    image: qdrant/qdrant:v1.17.1
    restart: unless-stopped
    environment:
      QDRANT__SERVICE__API_KEY: *password
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["qdrant:/qdrant/storage"]
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, ": >/dev/tcp/127.0.0.1/6334"] # the image has no curl

  postgres:
    image: postgres:17
    profiles: [cluster, gpu]
    restart: unless-stopped
    environment:
      POSTGRES_USER: recap
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --username=recap]

  s3:
    image: chrislusf/seaweedfs:4.18
    profiles: [cluster, gpu]
    restart: unless-stopped
    # The master, volumes and filer ask for no key, so they stay on the container's loopback.
    command: server -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumePreallocate=false -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: recap
      AWS_SECRET_ACCESS_KEY: *password
    volumes: ["s3:/data"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  worker:
    <<: *worker
    profiles: [cluster]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: {context: ., dockerfile: deploy/cuda.Dockerfile}
    command: [worker, --device=cuda]
    deploy: {resources: {reservations: {devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]}}}

  ollama:
    image: ollama/ollama:${OLLAMA_VERSION:-latest}
    profiles: [ollama]
    restart: unless-stopped
    environment:
      OLLAMA_CONTEXT_LENGTH: "32768"
    volumes: ["ollama:/root/.ollama"]
    healthcheck:
      <<: *health
      test: [CMD, ollama, list]

volumes:
  data:
  models:
  qdrant:
  postgres:
  s3:
  ollama:
