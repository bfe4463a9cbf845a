FROM python:3.11-slim AS build
WORKDIR /src
# The dependencies come first, so that a change to the code does not install them again.
COPY requirements-pictures.txt ./
RUN python -m venv /opt/bhi
RUN /opt/bhi/bin/pip install --no-cache-dir --require-hashes -r requirements-pictures.txt
COPY pyproject.toml README.md ./
COPY alembic alembic
COPY collectors collectors
COPY docs/runbooks docs/runbooks
COPY grafana grafana
COPY monitor monitor
COPY prometheus prometheus
RUN /opt/bhi/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --create-home --home-dir /data bhi
COPY --from=build /opt/bhi /opt/bhi
ENV PATH=/opt/bhi/bin:$PATH BHI_HOME=/data PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8642
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8642, timeout=5); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["bhi"]
CMD ["serve", "--host", "0.0.0.0"]
