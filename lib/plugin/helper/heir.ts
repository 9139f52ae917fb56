// A log or a pointer outlives the session that it names, since forks carry it on.

import { refersTo } from '../../recall/sources.ts';
import { projectFolders, sessionsIn } from '../../transcript/locate.ts';
import type { HeirQuestion } from '../protocol.ts';

/** Whether the named session is gone from every project, and this one carries its records on. */
export const isHeir = ({ sessionPath, named }: HeirQuestion): boolean =>
  sessionsIn(projectFolders(), named).length === 0 && refersTo(sessionPath, named);
