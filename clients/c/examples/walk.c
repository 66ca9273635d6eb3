// Logs in as a guest, walks 3 m south, says so, and leaves. Usage: walk ws://127.0.0.1:7800/ws

#include <time.h>

#include "marchland.h"
#include "websocket.h"

enum Step { LOADING, WALKING, SPEAKING, LEAVING, LEFT, FAILED };

typedef struct {
  MlClient *client;
  // During a redirect there are two. The id of one that is not in use is 0.
  struct Socket {
    uint32_t id;
    int fd;
  } sockets[2];
  enum Step step;
  float start_z;
} Game;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void check(MlResult result) {
  if (result == ML_RESULT_OK) return;
  fprintf(stderr, "%s\n", ml_last_error());
  exit(1);
}

static struct Socket *find(Game *game, uint32_t id) { return &game->sockets[game->sockets[0].id != id]; }

static void hang_up(struct Socket *socket) {
  if (socket->fd >= 0) close(socket->fd);
  *socket = (struct Socket){.fd = -1};
}

// A game would parse the JSON.
static void apply(Game *game, const char *changes) {
  if (strstr(changes, "\"STATUS_CLOSED\"")) {
    game->step = game->step == LEAVING ? LEFT : FAILED;
    if (game->step == FAILED) fprintf(stderr, "%s\n", changes);
  } else if (game->step == LOADING && strstr(changes, "\"STATUS_READY\"")) {
    MlFrame frame;
    check(ml_frame(game->client, now(), &frame));
    printf("In view: %zu entities\n", frame.entity_count);
    check(ml_steer(game->client, now(), &(MlSteering){.direction.z = 1}));
    game->start_z = frame.own.position.z;
    game->step = WALKING;
  } else if (game->step == SPEAKING && strstr(changes, "\"text\":\"Here I am\"")) {
    puts("Heard: Here I am");
    check(ml_leave(game->client, now()));
    game->step = LEAVING;
  }
}

static void obey(Game *game, MlOutput output) {
  struct Socket *socket = find(game, output.kind == ML_OUTPUT_KIND_CONNECT ? 0 : output.id);
  switch (output.kind) {
    case ML_OUTPUT_KIND_CONNECT:
      *socket = (struct Socket){output.id, ws_open((const char *)output.data)};
      check(socket->fd >= 0 ? ml_connected(game->client, now(), output.id)
                            : ml_disconnected(game->client, now(), output.id, "no server answers"));
      break;
    case ML_OUTPUT_KIND_SEND: ws_send(socket->fd, WS_BINARY, output.data, output.size); break;
    case ML_OUTPUT_KIND_CLOSE: ws_send(socket->fd, WS_CLOSE, output.data, 0); break;
    case ML_OUTPUT_KIND_ABORT: hang_up(socket); break;
    // With no HTTP client, it does without models. Near one, the server alone moves the character.
    case ML_OUTPUT_KIND_FETCH: check(ml_fetched(game->client, now(), output.id, NULL)); break;
    case ML_OUTPUT_KIND_CHANGES: apply(game, (const char *)output.data); break;
    case ML_OUTPUT_KIND_NONE: break;
  }
}

static void receive(Game *game, struct Socket socket) {
  if (!ws_is_readable(socket.fd, 8)) return;
  uint8_t *data;
  size_t size;
  int opcode = ws_receive(socket.fd, &data, &size);
  if (opcode == WS_BINARY) check(ml_received(game->client, now(), socket.id, data, size));
  if (opcode == WS_CLOSE) check(ml_disconnected(game->client, now(), socket.id, NULL));
  free(data);
}

// A game would draw `frame.entities` here.
static void draw(Game *game) {
  MlFrame frame;
  check(ml_frame(game->client, now(), &frame));
  if (frame.own.position.z < game->start_z + 3) return;
  printf("Walked to %.1f, %.1f\n", frame.own_pose.position.x, frame.own_pose.position.z);
  const char *say = "{\"say\": {\"text\": \"Here I am\"}}";
  uint64_t number;
  check(ml_steer(game->client, now(), &(MlSteering){0}));
  check(ml_command(game->client, now(), (const uint8_t *)say, strlen(say), &number));
  game->step = SPEAKING;
}

int main(int argc, char **argv) {
  char options[512];
  snprintf(options, sizeof options, "{\"urls\": [\"%s\"]}", argc > 1 ? argv[1] : "ws://127.0.0.1:7800/ws");
  Game game = {.sockets = {{.fd = -1}, {.fd = -1}}};
  check(ml_client_new(ML_JSON, (const uint8_t *)options, strlen(options), now(), &game.client));
  while (game.step < LEFT) {
    for (int index = 0; index < 2; index++) receive(&game, game.sockets[index]);
    MlOutput output;
    do {
      check(ml_poll(game.client, now(), &output));
      obey(&game, output);
    } while (output.kind != ML_OUTPUT_KIND_NONE);
    if (game.step == WALKING) draw(&game);
  }
  ml_client_free(game.client);
  return game.step == FAILED;
}
