/** What its harness sends as a prompt when a subagent in the background has ended. */
export const FOLLOW_UP = /^Perform any necessary follow-up actions in response to /;
