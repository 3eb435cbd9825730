FROM python:3.13-slim

COPY . /tmp/source
RUN pip install --no-cache-dir /tmp/source \
    && rm -r /tmp/source \
    && useradd --create-home --uid 1000 paretoscope \
    && install --directory --owner paretoscope /data

USER paretoscope
WORKDIR /home/paretoscope
# The compiled search depends on the processor, so it is made on first start and kept with the runs.
ENV PARETOSCOPE_HOME=/data XDG_CACHE_HOME=/data/cache
VOLUME /data
EXPOSE 8050

ENTRYPOINT ["paretoscope"]
CMD ["serve", "--host", "0.0.0.0", "--no-browser"]
