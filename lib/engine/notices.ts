// The notices in which the client tells the model of its surroundings, by the type of their attachment.

/** The skills, agents, deferred tools and MCP servers on offer. */
export const isListing = (type: string): boolean =>
  /^(?:skill_listing|(?:agent_listing|deferred_tools|mcp_instructions)_delta)$/.test(type);

/** After a plugin's compaction, the client sends these again only from the second request on. */
export const isSentAgainLate = (type: string): boolean =>
  /^(?:environment|model|output_style)$/.test(type) || isListing(type);

/** The client puts these back in time for the very next request. */
export const isSentAgainAtOnce = (type: string): boolean =>
  /^(?:instructions|session_context|date|remote_session_change)$/.test(type);
