ARG GO_IMAGE=golang:1.26
FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
ARG VERSION=
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags "-s -w -X main.release=${VERSION}" -o /out/olmsim ./cmd/olmsim \
    && mkdir -m 1777 /out/tmp

# There is no git here, so --base takes a path or an image.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /
COPY LICENSE /
ENV XDG_CACHE_HOME=/tmp
USER 65532
WORKDIR /work
ENTRYPOINT ["/olmsim"]
