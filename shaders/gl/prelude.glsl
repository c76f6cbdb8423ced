// Comes before every shader. The host defines GROUP_SIZE, the element type T and its four-vector T4, and declares the
// group's layout and the operation's scalar arguments.

uint group_index() { return gl_WorkGroupID.x; }
uint thread_index() { return group_index() * GROUP_SIZE + gl_LocalInvocationID.x; }

// A dispatch adds steps [k_begin, k_end) of a reduction to what the earlier ones left in the output.
uniform uint k_begin, k_end;
