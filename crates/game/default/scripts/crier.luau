--!strict
-- The crier never fights back, so he must not be a free kill.

local Interact = require("../lib/interact")

Interact.protect("crier")
