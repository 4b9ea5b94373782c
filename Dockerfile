# Not built by CI, which has no Docker engine. CI runs the same install and the same commands.
FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 \
    OPENCLOSE_DATA_DIR=/data \
    OPENCLOSE_READER_MODEL_DIR=/opt/openclose/models

COPY requirements.txt /source/
RUN pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source/
RUN pip install --no-cache-dir --no-deps /source \
    && mkdir -p /opt/openclose/models \
    && openclose fetch_reader_model \
    && rm -rf /source /data \
    && useradd --create-home openclose \
    && install --directory --owner openclose /data \
    && chmod -R a+rX /opt/openclose

ENV OPENCLOSE_ENV=production
USER openclose
WORKDIR /data
EXPOSE 8000
CMD ["gunicorn", "openclose_site.wsgi", "--bind", "0.0.0.0:8000", "--workers", "2", "--threads", "4"]
