# From the repository's root: docker build -f docker/Dockerfile -t veranda .

# The bundle is plain JavaScript, so one build serves every architecture.
FROM --platform=$BUILDPLATFORM node:22-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund && npm run build \
  && chmod -R a+rX dist && chmod a+x dist/veranda.js

FROM node:22-alpine
RUN apk add --no-cache git gpg gpg-agent helm kustomize openssh-client tini \
  && install -d -o node -g node /data \
  && ln -s /opt/veranda/veranda.js /usr/local/bin/veranda
COPY --from=build /source/dist /opt/veranda
# Commands keep their cache in /tmp, since the home folder may be read-only.
ENV NODE_ENV=production VERANDA_HOST=0.0.0.0 VERANDA_DATA_DIR=/data XDG_CACHE_HOME=/tmp/cache
# The user `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 7070
# BusyBox would send this to http_proxy, whatever no_proxy says.
HEALTHCHECK CMD wget -Y off -q -O /dev/null "http://127.0.0.1:${VERANDA_PORT:-7070}/readyz"
# tini reaps the helpers that outlive a git process, which Node does not.
ENTRYPOINT ["tini", "--", "veranda"]
CMD ["serve"]
