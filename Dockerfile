ARG NODE=26
# The final image has to be the release of Alpine that the executable was built on.
ARG ALPINE=3.23

FROM node:${NODE}-alpine${ALPINE} AS build
WORKDIR /loam
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run release && unzip -d /unpacked dist/release/*.zip

# The release workflow takes the musl archives from here.
FROM scratch AS archives
COPY --from=build /loam/dist/release/ /

FROM alpine:${ALPINE}
# Node needs the C++ libraries. Modules come through git and SSH.
RUN apk add --no-cache ca-certificates git libatomic libgcc libstdc++ openssh-client
COPY --from=build /unpacked/loam /usr/local/bin/
COPY --from=build /unpacked/*.txt /usr/share/doc/loam/
ENTRYPOINT ["loam"]
