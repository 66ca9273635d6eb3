/* Marchland's client, with no socket and no clock. README.md has the rules of ownership, and an example.
 * Generated from src/ffi.rs and src/types.rs. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Rises whenever a function or a struct changes. Check it against `ml_abi_version()`.
#define ML_ABI_VERSION 1

// For `ml_client_new`: how all messages between the caller and this client are encoded.
#define ML_PROTOBUF 0

#define ML_JSON 1

typedef enum MlResult {
  ML_RESULT_OK,
  // Nothing has changed. `ml_last_error()` says why.
  ML_RESULT_INVALID,
  // A fault of the library's. The client is of no more use: free it.
  ML_RESULT_PANICKED,
} MlResult;

typedef enum MlOutputKind {
  // There is nothing more for now.
  ML_OUTPUT_KIND_NONE,
  // Open a WebSocket with the subprotocol `marchland.v1` to the URL in `data`.
  ML_OUTPUT_KIND_CONNECT,
  // Send `data` on it, as one binary message.
  ML_OUTPUT_KIND_SEND,
  // Close it with a close frame, which takes the character out of the world.
  ML_OUTPUT_KIND_CLOSE,
  // Break it off, with no close frame. Nothing more need be reported of it.
  ML_OUTPUT_KIND_ABORT,
  // GET the URL in `data`. Pass the body to `ml_geometry_new`, and the result to `ml_fetched`.
  ML_OUTPUT_KIND_FETCH,
  // `data` is a `marchland.c.v1.Changes`.
  ML_OUTPUT_KIND_CHANGES,
} MlOutputKind;

// One player's connection to a world. Any thread may use it, but only one at a time.
typedef struct MlClient MlClient;

// A model's triangles. Any number of clients and threads may share it.
typedef struct MlGeometry MlGeometry;

typedef struct MlOutput {
  enum MlOutputKind kind;
  // Names the WebSocket or the fetch, in this and in what is reported of it.
  uint32_t id;
  // Valid until the next `ml_poll`. A NUL follows its `size` bytes.
  const uint8_t *data;
  size_t size;
} MlOutput;

typedef struct MlVec3 {
  float x;
  float y;
  float z;
} MlVec3;

// What the player steers, where it is to be drawn.
typedef struct MlOwnPose {
  struct MlVec3 position;
  struct MlVec3 velocity;
  float yaw;
  bool grounded;
  bool afloat;
} MlOwnPose;

// The character as the server last told it, as in `marchland.v1.OwnState`.
typedef struct MlOwnState {
  struct MlVec3 position;
  struct MlVec3 velocity;
  float yaw;
  float move_speed;
  float energy;
  float mana;
  float attack_cooldown;
  float ability_cooldown;
  float stunned_for;
  // Each is below 0 unless it applies.
  float harvest_progress;
  float respawn_in;
  uint32_t handoffs;
  uint32_t teleports;
  bool grounded;
  bool afloat;
  bool saving_paused;
  bool possessing;
  bool carried;
} MlOwnState;

typedef struct MlQuat {
  float x;
  float y;
  float z;
  float w;
} MlQuat;

// An entity as it is to be drawn: predicted if the player steers it or what carries it, else interpolated.
typedef struct MlEntity {
  uint32_t handle;
  struct MlVec3 position;
  struct MlQuat rotation;
  // Both are 0 for what cannot be hurt.
  uint32_t health;
  uint32_t max_health;
  // As in `marchland.v1.Pose`.
  uint8_t animation;
  uint8_t blend;
  // As in `marchland.v1.Demeanour`.
  uint8_t emotion;
  uint8_t stance;
  uint8_t behaviour;
} MlEntity;

// Its arrays are valid until the next `ml_frame`.
typedef struct MlFrame {
  // Of the latest update. 0 before the first.
  uint64_t tick;
  // On the cluster's clock.
  double server_time;
  // 0 until it has been measured.
  float round_trip;
  // By how far the prediction was off, at the latest update.
  float correction;
  // As in `marchland.v1.Update`.
  uint32_t slowdown;
  struct MlOwnPose own_pose;
  struct MlOwnState own;
  // All that are in view, the player's character too.
  const struct MlEntity *entities;
  size_t entity_count;
  // The character's amounts, in the order of `Catalogue.resources`.
  const float *resources;
  size_t resource_count;
} MlFrame;

typedef struct MlSteering {
  // Lengths above 1 on the ground plane count as 1. `y` is up, from -1 to 1, for one who swims or flies.
  struct MlVec3 direction;
  float aim_yaw;
  float aim_pitch;
  bool sprint;
  // It happens once.
  bool jump;
} MlSteering;

typedef struct MlGround {
  // Of the terrain, whatever is built on it.
  float height;
  // Of the surface of the water that the position is in or above.
  float water_height;
  // If not, the rest means nothing.
  bool is_in_view;
  bool is_hole;
  bool has_water;
} MlGround;

// As `marchland.v1.Solid`.
typedef struct MlSolid {
  uint64_t model;
  struct MlVec3 base;
  float height;
  float radius;
  float half_width;
  float half_depth;
  float yaw;
  float rise;
  float scale;
  float extent;
} MlSolid;

// Says whether a solid counts. It must not call the library.
typedef bool (*MlSolidFilter)(void *context, const struct MlSolid *solid);

typedef struct MlHit {
  // Of the way. It is 1 if nothing is hit.
  float share;
  struct MlVec3 normal;
} MlHit;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

uint32_t ml_abi_version(void);

// Why this thread's last call that failed did so, in UTF-8. Valid until its next one.
const char *ml_last_error(void);

// `options` is a `marchland.c.v1.Options`. The client begins to connect at the first `ml_poll`.
enum MlResult ml_client_new(uint32_t encoding,
                            const uint8_t *options,
                            size_t size,
                            double now,
                            struct MlClient **client);

// It takes NULL too. Break off its socket yourself; unless it has left, the character then lingers.
void ml_client_free(struct MlClient *client);

// Says what to do next, or what has changed. Call it until it has nothing more: once a frame, and after any other call.
enum MlResult ml_poll(struct MlClient *client,
                      double now,
                      struct MlOutput *output);

// The WebSocket is open.
enum MlResult ml_connected(struct MlClient *client, double now, uint32_t socket);

// It has brought a whole message. One that breaks the protocol closes the client, and is no error of this call.
enum MlResult ml_received(struct MlClient *client,
                          double now,
                          uint32_t socket,
                          const uint8_t *message,
                          size_t size);

// It has ended, or could not be opened. `reason` is for people, and may be NULL.
enum MlResult ml_disconnected(struct MlClient *client, double now, uint32_t socket, const char *reason);

// A large model takes longer than a frame, so call it on another thread.
enum MlResult ml_geometry_new(const uint8_t *body, size_t size, struct MlGeometry **geometry);

// As `marchland.v1.Solid.model` names it: a hash of its bytes. 0 for NULL.
uint64_t ml_geometry_model(const struct MlGeometry *geometry);

// It takes NULL too. A client that has been given it keeps what it needs.
void ml_geometry_free(struct MlGeometry *geometry);

// A fetch has ended. With NULL it has failed, and is asked for again in a second.
enum MlResult ml_fetched(struct MlClient *client,
                         double now,
                         uint32_t fetch,
                         const struct MlGeometry *geometry);

// Waits up to 5 s for the results of commands, and takes the character out of the world. Poll on until the client is closed.
enum MlResult ml_leave(struct MlClient *client,
                       double now);

// All that there is to draw. Poll first, so that each handle is known. This and all below need the welcome to have come.
enum MlResult ml_frame(struct MlClient *client,
                       double now,
                       struct MlFrame *frame);

// Holds until the next call, and shows in the next frame. Call it as seldom or as often as you like.
enum MlResult ml_steer(struct MlClient *client, double now, const struct MlSteering *steering);

// `command` is a `marchland.v1.Command` with no number. It takes effect exactly once, and a notice brings the result with `number`.
// The client adds what it is showing: a target's moment, and what a slot of the bag holds. It keeps a harvest going.
enum MlResult ml_command(struct MlClient *client,
                         double now,
                         const uint8_t *command,
                         size_t size,
                         uint64_t *number);

// Says where an entity is whose authority is the character. Only the latest for each is sent.
enum MlResult ml_report(struct MlClient *client, uint32_t handle, const struct MlVec3 *position, float yaw);

// Turns `Changes.inspection` on or off.
enum MlResult ml_inspect(struct MlClient *client, bool on);

enum MlResult ml_ground(struct MlClient *client, const struct MlVec3 *position, struct MlGround *ground);

// Where a line of this thickness first meets a solid, as for a camera. It passes through the terrain, and through what it
// begins in. `filter` may be NULL, and is given `context`.
enum MlResult ml_sweep(struct MlClient *client,
                       const struct MlVec3 *from,
                       const struct MlVec3 *to,
                       float radius,
                       MlSolidFilter filter,
                       void *context,
                       struct MlHit *hit);

// Works out one step of movement on the land in view, and moves nothing: as for showing where a jump would end. `state` is a
// `marchland.v1.OwnState`, and so is the `data` of `after`, which ends the life of the last output's.
enum MlResult ml_step(struct MlClient *client,
                      const uint8_t *state,
                      size_t size,
                      const struct MlSteering *steering,
                      struct MlOutput *after);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
