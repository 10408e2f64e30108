# For `rollcall watch` and `rollcall work`. From the project's root: docker build -f infra/Dockerfile -t IMAGE .
FROM node:24-slim AS build
WORKDIR /src
COPY . .
RUN node scripts/setup.mjs

# The bundle needs no node_modules, except for a state folder, which these two commands do not use.
FROM node:24-slim
WORKDIR /app
COPY --from=build /src/package.json ./
COPY --from=build /src/dist ./dist
USER 1000:1000
ENTRYPOINT ["node", "/app/dist/rollcall.js"]
