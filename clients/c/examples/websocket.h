// Just enough of a WebSocket for the example: POSIX, IPv4, no TLS and no fragments. A game uses its engine's.

#pragma once

#include <arpa/inet.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { WS_BINARY = 2, WS_CLOSE = 8, WS_PING = 9, WS_PONG = 10 };

static bool ws_read(int fd, void *into, size_t size) {
  return size == 0 || recv(fd, into, size, MSG_WAITALL) == (ssize_t)size;
}

// Returns -1 if it fails. `url` is like ws://127.0.0.1:7800/ws.
static int ws_open(const char *url) {
  char host[16], path[256], tail[5] = "";
  unsigned short port = 0;
  struct sockaddr_in address = {.sin_family = AF_INET};
  if (sscanf(url, "ws://%15[0-9.]:%hu%255s", host, &port, path) != 3) return -1;
  address.sin_port = htons(port);
  inet_pton(AF_INET, host, &address.sin_addr);
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0) {
    dprintf(fd,
            "GET %s HTTP/1.1\r\nHost: %s:%hu\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: TWFyY2hsYW5kIGluIEMuLg==\r\n"
            "Sec-WebSocket-Protocol: marchland.v1\r\n\r\n",
            path, host, port);
    while (ws_read(fd, &tail[3], 1)) {
      if (strcmp(tail, "\r\n\r\n") == 0) return fd;
      memmove(tail, tail + 1, 3);
    }
  }
  close(fd);
  return -1;
}

// A client's message has under 64 kB. Its mask is zero, which leaves it as it is.
static void ws_send(int fd, int opcode, const uint8_t *data, size_t size) {
  uint8_t head[8] = {(uint8_t)(0x80 | opcode), (uint8_t)(0x80 | (size < 126 ? size : 126))};
  if (size >= 126) head[2] = (uint8_t)(size >> 8), head[3] = (uint8_t)size;
  send(fd, head, size < 126 ? 6 : 8, MSG_NOSIGNAL);
  send(fd, data, size, MSG_NOSIGNAL);
}

static bool ws_is_readable(int fd, int milliseconds) {
  return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, milliseconds) > 0;
}

// Returns the opcode, which is WS_CLOSE if the connection has ended. The caller frees `*data`.
static int ws_receive(int fd, uint8_t **data, size_t *size) {
  uint8_t head[2], longer[8];
  *data = NULL;
  if (!ws_read(fd, head, 2)) return WS_CLOSE;
  size_t count = head[1] == 126 ? 2 : head[1] == 127 ? 8 : 0;
  if (!ws_read(fd, longer, count)) return WS_CLOSE;
  *size = count ? 0 : head[1];
  for (size_t index = 0; index < count; index++) *size = *size << 8 | longer[index];
  *data = malloc(*size + 1);
  if (!*data || !ws_read(fd, *data, *size)) return WS_CLOSE;
  if ((head[0] & 15) == WS_PING) ws_send(fd, WS_PONG, *data, *size);
  return head[0] & 15;
}
