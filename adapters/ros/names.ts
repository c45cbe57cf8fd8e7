import { z } from 'zod';

export const rosName = z.string().regex(/^(\/[A-Za-z_]\w*)+$/, 'must be a full ROS name, such as /robot/odom');
export const frameName = z
  .string()
  .regex(/^[^\s/]\S*$/, 'must be a TF frame without a leading slash, such as base_link');
