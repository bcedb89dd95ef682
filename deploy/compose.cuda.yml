# Gives the server itself a GPU, for one machine without a cluster.
services:
  server:
    build: {dockerfile: deploy/cuda.Dockerfile}
    deploy: {resources: {reservations: {devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]}}}
