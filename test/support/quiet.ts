import { setLogDestination } from '../../src/telemetry/log';

// Tests read the log of the built service. What the same code logs in the test's own process is noise.
setLogDestination({ write() {} });
