# The newest Node that Temporal's SDK supports, on Debian, since the SDK's native worker needs glibc.
FROM node:24-trixie-slim AS base
WORKDIR /app

FROM base AS build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
COPY docs/runbook.md docs/
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit

FROM base
# Temporal's worker checks TLS against the system's certificates, which the slim image lacks.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates \
  && rm -rf /var/lib/apt/lists/*
ENV NODE_ENV=production
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json ./
COPY migrations migrations
# Lets an operator run commands such as `hendelsesflyt check` in a pod.
RUN ln -s /app/dist/cli.js /usr/local/bin/hendelsesflyt
# The image's `node` user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 8080
ENTRYPOINT ["node", "dist/cli.js"]
CMD ["serve"]
